"""Thin adapters between platforms and the one path of submission and delivery."""
