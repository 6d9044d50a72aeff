"""Panels, operators and menus."""
