"""The masked-citation audit: its prompts, answers, subsets and labels."""
