import pytest

from forecalld.sensor.identity import identify


@pytest.mark.parametrize(
    ("command", "identity"),
    [
        ("npx -y @scope/server-files@1.2.3 /home/ann", "npm:@scope/server-files"),
        ("/usr/bin/npx --registry https://registry.example pkg@latest --key k", "npm:pkg"),
        ("cmd /c npx.cmd --package=tools serve", "npm:tools"),
        ("env TOKEN=abc pnpm dlx pkg", "npm:pkg"),
        ("uvx --python 3.12 MCP_Server_Git==1.0 --repository .", "pypi:mcp-server-git"),
        ("uvx --from pkg[cli]@2 tool", "pypi:pkg"),
        (
            "docker run -i --rm -e TOKEN=abc -v /a:/b hub.example/org/img:1",
            "oci:hub.example/org/img",
        ),
        ("python3 -m shop.server --password abc", "python:shop.server"),
        ("node /opt/lib/node_modules/@a/b/dist/index.js", "npm:@a/b"),
        ("npx mcp-remote https://mcp.example.com/sse?key=abc", "host:mcp.example.com"),
        ("uvx --from git+https://ann:abc@git.example/x tool", ""),
        ("npx ./local/server", ""),
        ("npx tsx src/index.ts", ""),
        ("npx -y @smithery/cli@latest run some-server", ""),
        ("uvx fastmcp run server.py", ""),
        ("python -m uvicorn app:app", ""),
        ("docker run -i python:3.12 python /srv/server.py", ""),
        ("python3 /home/ann/server.py", ""),
        ("", ""),
    ],
)
def test_command_gives_its_package_and_never_its_arguments(command, identity):
    assert identify(command.split(), "") == identity


@pytest.mark.parametrize(
    ("url", "identity"),
    [
        ("https://ann:abc@MCP.example.com:8443/s/abc?token=abc", "host:mcp.example.com"),
        ("http://localhost:3000/mcp", ""),
        ("https://192.0.2.7/mcp", ""),
        ("http://[bad", ""),
    ],
)
def test_url_gives_its_host(url, identity):
    assert identify((), url) == identity
