import sys

# Container images often set PYTHONDONTWRITEBYTECODE, and each run would compile every test anew.
sys.dont_write_bytecode = False
