"""What every command shares: results, certified digits, and the runner of trials."""
