"""What this machine keeps so as not to fetch or make it again."""
