"""Mail: MIME messages, Outlook's messages and mailboxes."""
