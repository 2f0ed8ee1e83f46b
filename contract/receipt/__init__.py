"""What a caller is told: the receipt, its verdict, and what the verdict lets into the cache."""
