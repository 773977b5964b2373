"""Composing the configuration, the sweep and the threshold study."""
