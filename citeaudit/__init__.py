"""Audit how language models choose and cite scholarship."""
