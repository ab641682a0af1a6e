"""The child process that trains a course's story memory: a job on stdin, and weights on stdout."""

import os
import sys

import msgspec
import torch
from safetensors.numpy import load, save

from services.reader.course_memory import Job
from services.reader.story_memory import Lesson
from services.reader.training.memory import learn
from shared.models.priority import NICENESS

_EPOCHS, _LEARNING_RATE = 8, 0.001


def main() -> None:
    # Where services share cores, a quiz turn must get them first.
    os.nice(NICENESS)
    torch.set_num_threads(1)
    lessons, vectors, start = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Job)
    taught = [Lesson(*lesson) for lesson in lessons]
    weights = learn(taught, load(vectors), load(start), epochs=_EPOCHS, learning_rate=_LEARNING_RATE)
    sys.stdout.buffer.write(save(weights))


if __name__ == "__main__":
    main()
