"""Made-up posts whose label shows in one cue word among filler."""

import random

FILLER = """town river morning people street market council school bridge weather season harbour train garden station
    evening village window letter music journey kitchen island forest museum office summer winter doctor farmer teacher
    neighbour road field shop library hospital factory airport valley""".split()
CUES = {
    "fake": ["miracle", "shocking", "secret"],
    "real": ["report", "committee", "published"],
    "satire": ["hilarious", "pigeon", "wizard"],
}
SCRIPTS = {
    "chinese": ("今天城市学校天气市场河流早上人们街道桥梁季节火车花园车站晚上村庄音乐厨房", "震惊", "通报", ""),
    "turkish": (
        "şehir ırmak sabah insanlar sokak çarşı okul köprü hava mevsim liman bahçe",
        "İNANILMAZ",
        "açıklandı",
        " ",
    ),
    "tamil": ("நகரம் ஆறு காலை மக்கள் தெரு சந்தை பள்ளி பாலம் வானிலை பருவம் தோட்டம் மாலை", "அதிர்ச்சி", "அறிக்கை", " "),
}


def sentence(draw, cue, filler=FILLER, between=" "):
    words = draw.sample(filler, 7)
    words.insert(draw.randrange(8), cue)
    return between.join(words)


def made_up(seed=0, noise=0.0, **counts):
    """Rows in random order, `counts` of each label. A share `noise` of them has the cue of any label."""
    draw = random.Random(seed)
    rows = [
        {"text": sentence(draw, draw.choice(CUES[draw.choice(list(counts)) if draw.random() < noise else label]))}
        | {"label": label}
        for label, count in counts.items()
        for _ in range(count)
    ]
    draw.shuffle(rows)
    return [{"id": f"p{seed}-{number}"} | row for number, row in enumerate(rows)]


def in_scripts(each, seed=0):
    """So many posts for each script and label. The labels are not English either."""
    draw = random.Random(seed)
    return [
        {"text": sentence(draw, cue, filler.split() if between else list(filler), between), "label": label}
        for filler, *cues, between in SCRIPTS.values()
        for cue, label in zip(cues, ("谣言", "doğru"), strict=True)
        for _ in range(each)
    ]


def right(found, rows):
    return sum(finding.label == row["label"] for finding, row in zip(found, rows, strict=True)) / len(rows)
