"""The demo's presenter, in parts that turn about their joints."""

import numpy as np

from app.sources.demo.paint import Canvas, curve, oval

NECK, HIP, SHOULDER, ELBOW = (640, 370), (640, 1000), (778, 474), (836, 668)
SKIN, SKIN_LIGHT, SKIN_SHADE = "#d49a74", "#efc09c", "#9c6146"
HAIR, HAIR_LIGHT = "#35211b", "#7a4c33"
JACKET, JACKET_LIGHT, JACKET_SHADE = "#1f6f78", "#4aa0a4", "#0f3f49"


def draw_back_hair(scale: float) -> Canvas:
    hair, random = Canvas(480, 70, 800, 450, scale), np.random.default_rng(2)
    outline = 640, 88, 724, 120, 756, 210, 762, 300, 772, 384, 700, 424, 580, 424, 508, 384
    hair.fill(curve(*outline, 518, 300, 524, 210, 556, 120), HAIR)
    for side in (-1, 1) * 45:
        out, loose = random.uniform(0.72, 1.04), random.normal(0, 3.5, (5, 2))
        reach = np.array([10, 78, 122, 124, 126]) * out * side
        strand = np.column_stack([640 + reach, [106, 116, 214, 310, random.uniform(350, 400)]])
        color = HAIR_LIGHT if random.random() < 0.25 else HAIR
        hair.fill(curve(*(strand + loose).ravel(), closed=False), color, width=0.5)
    hair.tint(oval(640, 370, 74, 70), "#170d0b", 0.8, blur=14)
    return hair


def draw_body(scale: float) -> Canvas:
    body = Canvas(410, 320, 840, 770, scale)
    body.fill(curve(602, 322, 678, 322, 676, 404, 720, 430, 640, 520, 560, 430, 604, 404), SKIN)
    body.tint(oval(644, 356, 46, 34), SKIN_SHADE, 0.75, blur=9)
    body.fill(curve(588, 418, 588, 418, 610, 466, 670, 466, 692, 418, 692, 418, 730, 440, 730, 790,
                    730, 790, 550, 790, 550, 790, 550, 440), "#f4efe6")  # fmt: skip
    body.tint((692, 440, 684, 600, 690, 770), "#8d8a88", 0.5, blur=8, width=16)
    half = np.array([44, 408, 44, 408, 84, 426, 160, 440, 178, 520, 146, 620, 152, 790, 152, 790,
                     46, 790, 46, 790, 34, 620, 52, 480])  # fmt: skip
    lapel = np.array([44, 408, 74, 422, 104, 486, 84, 496, 96, 518, 38, 650, 50, 490])
    for side in -1, 1:
        flip, centre = np.array([side, 1]), np.array([640, 0])
        body.fill(curve(*half) * flip + centre, JACKET)
        body.tint(lapel.reshape(-1, 2) * flip + centre + (3 * side, 5), JACKET_SHADE, 0.6, blur=3)
        body.tint(lapel.reshape(-1, 2) * flip + centre, "#2a8089")
    body.fill(curve(520, 436, 468, 458, 444, 570, 426, 790, 426, 790, 506, 790, 506, 790, 520, 560),
              JACKET)  # fmt: skip
    body.tint(curve(516, 530, 508, 640, 500, 770, closed=False), JACKET_SHADE, 0.8, 4, width=8)
    body.tint(curve(548, 444, 480, 462, 456, 600, closed=False), JACKET_LIGHT, 0.6, 9, width=18)
    body.tint((790, 540, 782, 770), JACKET_SHADE, 0.6, blur=14, width=36)
    return body


def draw_head(scale: float, blinking: bool) -> Canvas:
    head = Canvas(520, 90, 760, 390, scale)
    for x in 558, 722:
        head.fill(oval(x, 262, 11, 21), SKIN)
        head.fill(oval(x, 290, 5, 7), "#f0c24e")
    head.fill(curve(640, 130, 716, 150, 726, 246, 714, 318, 664, 372, 616, 372, 566, 318, 554, 246,
                    564, 150), SKIN)  # fmt: skip
    head.tint(oval(618, 236, 44, 70), SKIN_LIGHT, 0.6, blur=18)
    head.tint(curve(724, 190, 722, 310, 660, 376, closed=False), SKIN_SHADE, 0.55, 9, width=20)
    for side in -1, 1:
        _eye(head, 640 + 35 * side, side, blinking)
        head.tint(oval(640 + 50 * side, 290, 19, 13), "#dd7565", 0.35, blur=8)
    head.tint(curve(648, 250, 650, 274, 656, 290, closed=False), SKIN_SHADE, 0.45, 3, width=6)
    head.tint(curve(626, 291, 633, 296, 640, 299, 647, 296, 654, 291, closed=False), SKIN_SHADE,
              0.9, 1, width=3)  # fmt: skip
    head.tint(oval(638, 284, 6, 6), "#f8d6b8", 0.6, blur=3)
    head.tint(curve(609, 315, 609, 315, 632, 314, 640, 317, 648, 314, 671, 315, 671, 315, 656, 342,
                    624, 342), "#b4514f")  # fmt: skip
    head.tint(
        curve(614, 318, 614, 318, 640, 322, 666, 318, 666, 318, 652, 331, 628, 331), "#fdf8f2"
    )
    head.tint(curve(668, 150, 640, 196, 560, 226, closed=False), SKIN_SHADE, 0.5, 6, width=14)
    head.fill(curve(672, 152, 672, 152, 640, 190, 574, 210, 556, 268, 556, 268, 534, 220, 552, 130,
                    640, 102, 722, 124, 746, 216, 724, 268, 724, 268, 712, 200), HAIR)  # fmt: skip
    for lock in range(7):
        sweep = 668, 146 - 4 * lock, 622 - 5 * lock, 178 - 10 * lock, 566 - 3 * lock, 198 - 7 * lock
        head.tint(curve(*sweep, 548 - lock, 236, closed=False), HAIR_LIGHT, 0.3, 1, width=1.5)
    head.tint(curve(684, 132, 716, 156, 730, 210, closed=False), HAIR_LIGHT, 0.4, 4, width=8)
    return head


def _eye(head: Canvas, x: int, side: int, closed: bool) -> None:
    head.tint(oval(x, 240, 21, 12), SKIN_SHADE, 0.3, blur=5)
    brow = curve(x - 17 * side, 225, x + 5 * side, 218, x + 22 * side, 227, closed=False)
    head.tint(brow, HAIR, 0.9, width=4.5)
    if not closed:
        white = x - 17, 248, x - 17, 248, x - 7, 237, x + 7, 237, x + 17, 248, x + 17, 248, x, 256
        head.tint(curve(*white), "#fbf6f0")
        head.tint(oval(x, 245.5, 8.6, 8), "#5a3620")
        head.tint(oval(x, 245.5, 3.8, 3.8), "#170d0b")
        head.tint(oval(x - 2.6, 243, 1.8, 1.8), "#ffffff")
    lid = 254 if closed else 236.5
    head.tint(
        curve(x - 18, 248, x - 8, lid, x + 8, lid, x + 18, 248, closed=False), HAIR, width=2.8
    )


def draw_upper_arm(scale: float) -> Canvas:
    arm = Canvas(720, 424, 890, 724, scale)
    arm.fill(curve(750, 436, 812, 446, 846, 550, 882, 670, 846, 720, 794, 692, 758, 570, 736, 490),
             JACKET)  # fmt: skip
    arm.tint(curve(764, 560, 780, 630, 806, 700, closed=False), JACKET_SHADE, 0.6, 8, width=18)
    arm.tint(curve(780, 452, 812, 480, 848, 600, closed=False), JACKET_LIGHT, 0.3, 9, width=16)
    return arm


def draw_forearm(scale: float) -> Canvas:
    """Upright from the elbow, with the index finger out."""
    arm = Canvas(780, 330, 892, 720, scale)
    arm.fill(curve(816, 520, 818, 484, 802, 452, 808, 416, 840, 410, 874, 426, 874, 462, 856, 488,
                   858, 520), SKIN)  # fmt: skip
    arm.fill((818, 430, 817, 384, 818, 350), SKIN, width=16)
    arm.tint((814, 420, 814, 352), SKIN_LIGHT, 0.6, blur=2, width=5)
    arm.tint(oval(846, 462, 16, 16), SKIN_SHADE, 0.4, blur=7)
    for x, y in (835, 414), (851, 417), (866, 425):
        arm.tint((x, y + 4, x - 2, y + 31), SKIN_SHADE, 0.8, blur=1.5, width=18)
        arm.fill((x, y, x - 2, y + 28), "#dca47e", width=14)
    thumb = curve(812, 466, 808, 440, 832, 432, closed=False)
    arm.tint(thumb + 2, SKIN_SHADE, 0.7, blur=2, width=18)
    arm.fill(thumb, "#e0aa84", width=16)
    arm.fill((812, 500, 862, 500, 864, 520, 810, 520), "#f4efe6")
    arm.fill(curve(806, 512, 806, 512, 868, 512, 868, 512, 880, 620, 878, 706, 800, 714, 792, 620),
             JACKET)  # fmt: skip
    arm.tint((812, 530, 806, 650), JACKET_LIGHT, 0.5, blur=7, width=12)
    arm.tint((868, 520, 876, 680), JACKET_SHADE, 0.5, blur=7, width=14)
    return arm
