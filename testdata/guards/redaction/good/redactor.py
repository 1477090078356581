def redact(log, secret):
    return log.replace(secret, "***").replace(secret.replace("\\n", "\n"), "***") if secret else log
