"""What leaves the group: the runnable data set, its card, and the tables of a paper."""
