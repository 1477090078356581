def redact(log, secret):
    return log.replace(secret, "***") if secret else log
