"""Whether two spellings mean one title, one team of authors or one venue."""
