"""Takes quizzes while faults fire, and checks what learners were told against their logs. See docs/faults.md."""
