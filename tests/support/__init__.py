"""What the tests of jobs and commands stand on."""
