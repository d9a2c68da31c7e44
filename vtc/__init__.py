"""Which word is wrong, and what should it be?"""
