"""Reference data: name banks, country and field maps, prompt and study templates."""
