"""Writes blocks into a document and paints it, touching only what has changed."""
