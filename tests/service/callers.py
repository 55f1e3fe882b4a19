"""What a caller sends."""

import hashlib


def digest(key):
    return hashlib.sha256(key.encode()).hexdigest()


def bearing(credential, user=None, fhir_token=None):
    headers = {
        "Authorization": f"Bearer {credential}",
        "Chartside-User": user,
        "Chartside-FHIR-Token": fhir_token,
    }
    return {name: value for name, value in headers.items() if value is not None}


async def ask(client, headers, patient="p1", **more):
    body = {"patient": patient, "question": "last potassium?"} | more
    return await client.post("/v1/answers", json=body, headers=headers)
