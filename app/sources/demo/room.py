"""The demo's room."""

import numpy as np

from app.sources.demo.paint import Canvas, box, curve, oval

WALL_M = 3.0
SHADE = "#3a2f2a"
BOOKS = "#b5533c", "#3f6b7d", "#e0b04e", "#f1e8d8", "#55745a", "#7a4a5e", "#2f3f55"


def draw_room(scale: float) -> Canvas:
    room, random = Canvas(0, 0, 1280, 720, scale), np.random.default_rng(1)
    room.tint(box(-9, -9, 1289, 729), "#d5d0c2")
    room.alpha[:] = 1
    room.depth_m[:] = WALL_M + np.linspace(-0.15, 0.15, room.alpha.shape[1])
    room.tint(oval(260, 260, 420, 380), "#fbf4e2", 0.7, blur=90)
    room.tint(oval(1240, 640, 420, 420), SHADE, 0.2, blur=110)
    _window(room)
    _print(room)
    _shelves(room, random)
    _sofa(room)
    _plant(room, random)
    return room


def _window(room: Canvas) -> None:
    room.tint(box(84, 66, 376, 416), SHADE, 0.2, blur=8)
    room.fill(box(76, 52, 368, 402), "#faf8f2", WALL_M - 0.15)
    room.fill(box(92, 68, 352, 386), "#b4d6ea", 7.0)
    room.tint(box(110, 220, 334, 370), "#eef5ee", 0.8, blur=24)
    room.tint(curve(130, 132, 170, 100, 215, 116, 262, 138), "#ffffff", 0.9, blur=4)
    for x, y, color in (150, 336, "#93b58a"), (296, 330, "#a3c193"), (222, 350, "#7fa67c"):
        room.tint(oval(x, y, 54, 386 - y), color, blur=1.5)
    for bar in box(217, 60, 227, 392), box(84, 208, 360, 218), box(62, 384, 382, 406):
        room.fill(bar, "#faf8f2", WALL_M - 0.18)
    room.fill(curve(-9, -9, -9, -9, 112, -9, 112, -9, 104, 250, 70, 520, -9, 520), "#c9795a", 2.7)
    for x in 14, 46, 78:
        room.tint(curve(x, 0, x, 260, 0.7 * x, 470, closed=False), "#8f4a36", 0.4, 4, width=9)


def _print(room: Canvas) -> None:
    room.tint(box(762, 84, 902, 262), SHADE, 0.3, blur=5)
    room.fill(box(756, 76, 896, 254), "#4a3a30", WALL_M - 0.02)
    room.tint(box(762, 82, 890, 248), "#f6f0e2")
    room.tint(oval(846, 132, 20, 20), "#e2a04a")
    room.tint((776, 232, 776, 200, 808, 152, 850, 232), "#3f6b7d")
    room.tint((812, 232, 850, 180, 876, 212, 876, 232), "#7fa08a")


def _shelves(room: Canvas, random: np.random.Generator) -> None:
    room.tint(box(990, 60, 1270, 740), SHADE, 0.35, blur=12)
    room.fill(box(976, 44, 1248, 729), "#a97c55", 2.6)
    for top in range(58, 720, 152):
        floor = top + 138
        room.fill(box(990, top, 1234, floor), "#6f4f38", 2.9)
        room.tint(box(996, top + 4, 1228, top + 22), SHADE, 0.5, blur=5)
        vase_x = 1190 if top % 304 == 58 else 1034
        x, end = (994, 1120) if vase_x > 1100 else (1086, 1206)
        while x < end:
            right, head = x + int(random.integers(15, 27)), floor - int(random.integers(84, 118))
            room.fill(box(x, head, right, floor), str(random.choice(BOOKS)), 2.66)
            room.tint(box(x + 3, head + 14, right - 3, head + 19), "#fff6e0", 0.55)
            x = right + 2
        vase = np.array([-9, -74, 9, -74, 6, -52, 34, -34, 18, 2, -18, 2, -34, -34, -6, -52])
        room.fill(curve(*vase) + np.array([vase_x, floor]), str(random.choice(BOOKS[:4])), 2.68)


def _sofa(room: Canvas) -> None:
    room.tint(box(200, 520, 910, 740), SHADE, 0.3, blur=16)
    for left in 190, 540:
        right = left + 352
        back = left, 740, left, 560, left, 504, left + 60, 504, right - 60, 504, right, 504
        room.fill(curve(*back, right, 560, right, 740, right, 800, left, 800), "#7d8794", 2.45)
        room.tint(box(left + 40, 526, right - 40, 570), "#b5bdc6", 0.4, blur=14)
    pillow = (
        250,
        590,
        250,
        590,
        320,
        590,
        386,
        566,
        386,
        566,
        394,
        650,
        420,
        730,
        270,
        760,
        272,
        660,
    )
    room.fill(curve(*pillow), "#e0b04e", 2.25)


def _plant(room: Canvas, random: np.random.Generator) -> None:
    for degrees in random.permutation(np.linspace(-152, -34, 13)):
        tip = complex(112, 650) + random.uniform(110, 210) * 1j ** (degrees / 90)
        green = str(random.choice(["#3f7350", "#54895c", "#356347"]))
        room.fill(curve(112, 670, 112, 610, tip.real, tip.imag, closed=False), green, 2.1, 4)
        room.fill(oval(tip.real, tip.imag, 46, 19, degrees), green, random.uniform(2.0, 2.2))
    room.fill((56, 656, 168, 656, 158, 729, 66, 729), "#b5653f", 2.05)
