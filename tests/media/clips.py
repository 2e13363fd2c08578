"""Small files for the tests, made and read back by FFmpeg's own paths rather than salcam's."""

from fractions import Fraction

import av
import numpy as np

CORNERS = np.array([[[220, 30, 30], [30, 200, 40]], [[40, 40, 210], [230, 220, 60]]], np.uint8)


def card(width=64, height=48):
    """A different colour in each quarter, so that any turn or mirror shows."""
    return CORNERS[np.arange(height) * 2 // height][:, np.arange(width) * 2 // width].copy()


def corners(picture):
    height, width = picture.shape[:2]
    return picture[[height // 4, height * 3 // 4]][:, [width // 4, width * 3 // 4]].astype(int)


def noise(count, width=64, height=48):
    return np.random.default_rng(0).integers(0, 256, (count, height, width, 3), np.uint8)


def make_video(
    path, pictures, times=None, codec="libx264", *, sound=None, muxing=None, prepare=None, **stream
):
    """``sound`` is (codec, sample rate, start, end, time of a beep); ``stream`` sets attributes."""
    times = np.arange(len(pictures)) / 25 if times is None else times
    fixed_rate = path.suffix in (".avi", ".h264") or codec in ("mpeg1video", "mpeg2video")
    tick = Fraction(1, 25 if fixed_rate else 1000)
    with av.open(str(path), "w", container_options=muxing or {}) as file:
        video = file.add_stream(codec, 25, time_base=tick)
        video.cctx.height, video.cctx.width = pictures[0].shape[:2]
        if codec == "libx265":
            video.cctx.options = {"x265-params": "log-level=none"}
        for name, value in stream.items():
            setattr(video.cctx, name, value)
        if prepare:
            prepare(file, video)
        packets = beep(file, *sound) if sound else []
        for picture, time_s in zip(pictures, times, strict=True):
            kind = {3: "rgb24", 4: "rgba"}[picture.shape[2]]
            frame = av.VideoFrame.from_ndarray(picture, "rgb48le" if picture.itemsize > 1 else kind)
            frame = frame.reformat(
                format=video.cctx.pix_fmt,
                dst_colorspace={1: "ITU709", 9: "BT2020"}.get(stream.get("colorspace")),
                dst_color_range=stream.get("color_range"),
            )
            frame.pts, frame.time_base = round(time_s / tick), tick
            packets += video.encode(frame)
        packets += video.encode(None)
        file.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return path


def beep(file, codec, rate, start_s, end_s, beep_s):
    stream = file.add_stream(codec, rate, layout="mono")
    times = np.arange(round(start_s * rate), round(end_s * rate)) / rate
    wave = 0.8 * np.sin(times * 2 * np.pi * 1000) * ((times >= beep_s) & (times < beep_s + 0.1))
    packets = []
    for at in range(0, len(wave), 1024):
        frame = av.AudioFrame.from_ndarray(wave[None, at : at + 1024].astype("f"), "flt", "mono")
        frame.rate, frame.time_base = rate, Fraction(1, rate)
        frame.pts = round(start_s * rate) + at
        packets += stream.encode(frame)
    return packets + stream.encode(None)


def read_video(path):
    """Each frame's time and RGB picture."""
    with av.open(str(path)) as file:
        frames = [(f.time, f.to_ndarray(format="rgb24")) for f in file.decode(video=0)]
    return [time_s for time_s, _ in frames], [picture for _, picture in frames]


def beep_times(path):
    """When each beep starts, counted from the first picture."""
    zero_s, loud = read_video(path)[0][0], []
    with av.open(str(path)) as file:
        to_float = av.AudioResampler("fltp")
        for frame in file.decode(audio=0):
            samples = to_float.resample(frame)[0].to_ndarray()[0]
            loud += list(frame.time + np.flatnonzero(abs(samples) > 0.25) / frame.rate - zero_s)
    return [t for t, gap in zip(loud, np.diff(loud, prepend=-9), strict=True) if gap > 0.05]
