"""What every training command needs. Serving never imports this package."""
