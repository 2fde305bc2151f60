"""Find references in OpenAlex, and keep what was found."""
