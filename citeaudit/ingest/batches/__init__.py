"""Asking models through their providers' batch APIs."""
