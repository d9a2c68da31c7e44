"""Stored exams: their prompts, responses, results, overrides, runs and deliveries."""
