"""The tRNA model: what organism a molecule is from, and which of its uridines are D there."""
