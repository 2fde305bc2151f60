"""Full texts from folders, GROBID and OpenAlex, read into citation slots."""
