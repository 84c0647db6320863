"""Tests of conditional independence, shared by the Check panel and discovery."""
