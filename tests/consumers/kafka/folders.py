"""What may have become of a worker's folder between two of its runs."""

import os
import random
import shutil


def lose(folder, chance):
    shutil.rmtree(folder, ignore_errors=True)


def cut_short(folder, chance):
    for file in sorted(folder.glob("*")):
        os.truncate(file, chance.randrange(file.stat().st_size + 1))


def scribble(folder, chance):
    for file in sorted(folder.glob("*.sqlite")):
        data = bytearray(file.read_bytes())
        for _ in range(len(data) // 500):
            data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        file.write_bytes(data)


def mistreat(folder, chance):
    """Half of the time it is left alone."""
    if harm := chance.choice([None, None, None, lose, cut_short, scribble]):
        harm(folder, random.Random(chance.random()))
