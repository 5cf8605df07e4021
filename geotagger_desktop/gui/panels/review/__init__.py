"""The review panel: the list of stops, and a card for accepting or correcting the selected stop's estimate."""
