import random


def generate_maze(seed):
    random.seed(seed)
    half = "".join(random.choices(". ", k=12))
    return "\n".join(["%" * 28, f"%1{half}{half[::-1]}2%", f"%3{' ' * 24}4%", "%" * 28])
