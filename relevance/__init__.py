"""Is this text about this picture?"""
