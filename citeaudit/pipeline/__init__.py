"""The steps of an audit: collect, publish, notify and share."""
