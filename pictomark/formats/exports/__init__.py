"""What other platforms export, turned into a table with one response in each row."""
