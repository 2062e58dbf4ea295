"""Prints this user's identifier, and the security descriptor that the daemon's pipe has."""

import json
import msvcrt

import win32api
import win32security as security

from forecalld import paths
from hook import frame

token = security.OpenProcessToken(win32api.GetCurrentProcess(), security.TOKEN_QUERY)
user = security.ConvertSidToStringSid(security.GetTokenInformation(token, security.TokenUser)[0])
parts = security.OWNER_SECURITY_INFORMATION | security.DACL_SECURITY_INFORMATION
with open("\\\\.\\pipe\\" + (paths.state_folder() / frame.SOCKET).read_text(), "rb") as pipe:
    found = security.GetKernelObjectSecurity(msvcrt.get_osfhandle(pipe.fileno()), parts)
text = security.ConvertSecurityDescriptorToStringSecurityDescriptor(found, 1, parts)
print(json.dumps({"user": user, "descriptor": text}))
