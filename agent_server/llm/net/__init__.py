"""HTTP: where a request goes, and what went wrong on the way."""
