-- Returns: how many mails there are, how many are unread, and how many have attachments to claim.

return { call('HLEN', MAILS), call('SCARD', UNREAD), call('ZCARD', UNCLAIMED) }
