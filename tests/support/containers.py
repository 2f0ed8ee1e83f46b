"""Mails and zips that the tests make."""

import io
import mimetypes
import zipfile
from email.message import EmailMessage


def mail(body="The roof needs new slates.", attached=(), *, subject="Roof repair", html=None, **how):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Ana Lüth <ana@example.org>", "office@example.org", subject
    message["Date"] = "Tue, 04 Mar 2025 09:30:00 +0100"
    message.set_content(body, **how)
    if html:
        message.add_alternative(html, "html")
    for name, data in dict(attached).items():
        kind = mimetypes.guess_type(name)[0] if name.endswith((".pdf", ".png")) else "application/octet-stream"
        message.add_attachment(data, *kind.split("/"), filename=name)
    return message


def zip_of(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
