"""What staff hand out: the template, the student zip and the bundles for each platform."""
