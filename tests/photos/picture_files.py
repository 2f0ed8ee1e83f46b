"""Picture files that Pillow's plain `save` does not make."""

import io

import pillow_heif


def heic(*pictures, **how):
    file, data = pillow_heif.HeifFile(), io.BytesIO()
    for picture in pictures:
        file.add_from_pillow(picture)
    file.save(data, quality=70, enc_params={"preset": "ultrafast"}, **how)
    return data.getvalue()


def animated(kind, frames):
    data = io.BytesIO()
    frames[0].save(data, kind, save_all=True, append_images=frames[1:], duration=100, loop=0, speed=10)
    return data.getvalue()
