"""The study file, records, designs, prompts and answer reading. No network."""
