"""Follows people from frame to frame, and decides who is shown."""

from dataclasses import dataclass, field
from math import hypot

from segmentation.people.heads import Spot

USUAL_AREA_M2 = 0.2  # head and shoulders; it gives a scale where nothing is measured
SAME_PERSON_M = 0.6  # from one frame to the next
MISSING_S = 0.7  # a track outlives its silhouette by this long
UNPROVEN_S = 2.5  # and the last sign that it is a person by this long
# Someone this little behind the speaker is beside them; once shown, they have more leeway.
BESIDE_M, STILL_BESIDE_M = 0.35, 0.55
BESIDE_AREA = 0.4  # without depth: of the speaker's
# Someone this much nearer, for this long, is the real speaker.
TAKEOVER_M, TAKEOVER_S, TAKEOVER_AREA_M2 = 0.9, 1.0, 0.1
# After the speaker has left, someone further back must stay this long to take their place.
STAND_IN_S = 6.0


@dataclass
class Sighting:
    """One silhouette in one frame."""

    label: int
    x: float
    y: float
    area: int
    depth_m: float  # 0 if not measured
    cells_per_m: float
    likely: bool  # it looks enough like a person to be followed further
    proven: bool  # and to be followed at all
    entering: bool  # it may be a part of one, at the frame's side

    @property
    def area_m2(self) -> float:
        return self.area / self.cells_per_m**2

    def distance_m(self, other: "Sighting") -> float:
        apart_m = hypot(self.x - other.x, self.y - other.y) / self.cells_per_m
        return hypot(apart_m, self.behind_m(other))

    def behind_m(self, other: "Sighting") -> float:
        return self.depth_m - other.depth_m if self.depth_m and other.depth_m else 0.0


@dataclass(eq=False)
class Track:
    last: Sighting
    born_s: float
    seen_s: float
    proven_s: float
    in_sight: bool = True
    shown: bool = False
    head: Spot | None = None
    face: tuple[float, float, float] | None = None  # from the silhouette's head: right, down, scale


@dataclass
class Tracker:
    tracks: list[Track] = field(default_factory=list)  # the oldest first
    _speaker: Track | None = None
    chosen: bool = False  # by a click

    def follow(self, sightings: list[Sighting], time_s: float) -> list[Track]:
        """Return the people in sight."""
        self._match(sightings, time_s)
        self.tracks = [track for track in self.tracks if time_s - track.seen_s < MISSING_S]
        return [one for one in self.tracks if one.in_sight and time_s - one.proven_s < UNPROVEN_S]

    def select(self, present: list[Track], time_s: float) -> list[Track]:
        """Return those to show, the speaker first."""
        speaker = self._find_speaker(present, time_s)
        for track in present:
            track.shown = track is speaker or self._is_beside(track)
        shown = [track for track in present if track.shown]
        return sorted(shown, key=lambda track: track is not speaker)

    def choose(self, track: Track | None) -> None:
        self.chosen = track is not None
        self._speaker = track
        for other in self.tracks:
            other.shown = False

    def _match(self, sightings: list[Sighting], time_s: float) -> None:
        """Greedily, the closest pair first."""
        pairs = [
            (distance_m + 0.2 * abs(new.area - old.last.area) / (new.area + old.last.area), i, j)
            for i, new in enumerate(sightings)
            for j, old in enumerate(self.tracks)
            if (distance_m := new.distance_m(old.last)) < SAME_PERSON_M
        ]
        matched = set()
        for track in self.tracks:
            track.in_sight = False
        for _, i, j in sorted(pairs):
            new, track = sightings[i], self.tracks[j]
            if i not in matched and not track.in_sight:
                matched.add(i)
                track.last, track.seen_s, track.in_sight = new, time_s, True
                if new.likely:
                    track.proven_s = time_s
        self.tracks += [
            Track(new, time_s, time_s, time_s)
            for i, new in enumerate(sightings)
            if i not in matched and (new.proven or new.entering)
        ]

    def _find_speaker(self, present: list[Track], time_s: float) -> Track | None:
        speaker = self._speaker
        if speaker in present:
            heirs = [track for track in present if self._takes_over(track, speaker, time_s)]
        else:
            if self.chosen and speaker in self.tracks and speaker and not speaker.in_sight:
                return speaker
            self.chosen = False
            heirs = [
                track
                for track in present
                if speaker is None
                or track.last.behind_m(speaker.last) < STILL_BESIDE_M
                or time_s - max(track.born_s, speaker.seen_s) > STAND_IN_S
            ]
        self._speaker = max(heirs, key=lambda track: track.last.area, default=speaker)
        return self._speaker

    def _takes_over(self, track: Track, speaker: Track, time_s: float) -> bool:
        if self.chosen or not track.last.proven:
            return False
        if not (track.last.depth_m and speaker.last.depth_m):
            return speaker.last.area < BESIDE_AREA * track.last.area
        return (
            speaker.last.behind_m(track.last) > TAKEOVER_M
            and track.last.area_m2 > TAKEOVER_AREA_M2
            and time_s - track.born_s > TAKEOVER_S
        )

    def _is_beside(self, track: Track) -> bool:
        if self._speaker is None or self.chosen:
            return False
        new, speaker = track.last, self._speaker.last
        if not new.depth_m:
            return new.area > BESIDE_AREA * speaker.area * (0.6 if track.shown else 1)
        return new.behind_m(speaker) < (STILL_BESIDE_M if track.shown else BESIDE_M)
