"""Reading the list of customers that an earlier system exported, and naming its mistakes."""
