"""What each provider's requests and replies look like. No network."""
