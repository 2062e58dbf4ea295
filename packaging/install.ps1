# Installs or upgrades Forecall for this user, then runs `forecall setup` with the same options.
# $env:FORECALL_EXTRAS = 'eval,postgres' adds those extras. It needs PowerShell 5.1 or later.

$root = Split-Path -Parent $PSScriptRoot
$folder = Join-Path $env:LOCALAPPDATA 'Programs\forecall'
$environment = Join-Path $folder 'venv'
$scripts = Join-Path $environment 'Scripts'
$python = Join-Path $scripts 'python.exe'
$forecall = Join-Path $scripts 'forecall.exe'
$bin = Join-Path $folder 'bin'
$hasUv = [bool](Get-Command uv -CommandType Application -ErrorAction Ignore)

function Stop-Install($message, $hint) {
    [Console]::Error.WriteLine("forecall: $message")
    [Console]::Error.WriteLine("hint: $hint")
    exit 2
}

# Windows has a python.exe that only opens the Store, so each candidate is run.
function Test-Python($program) {
    try {
        & $program -c 'import sys; sys.exit(sys.version_info < (3, 11))' *>$null
        $LASTEXITCODE -eq 0
    } catch {
        $false
    }
}

function Find-Python {
    $candidates = if ($env:PYTHON) { $env:PYTHON } else { 'py', 'python', 'python3' }
    foreach ($candidate in $candidates) {
        if (Test-Python $candidate) { return $candidate }
    }
    Stop-Install 'found no Python 3.11 or later' 'install one, or name it in $env:PYTHON'
}

function New-Environment {
    $hasPip = Test-Path -LiteralPath (Join-Path $scripts 'pip.exe')
    if ((Test-Python $python) -and ($hasUv -or $hasPip)) { return }
    $base = Find-Python
    if ($hasUv) {
        uv venv --quiet --clear --python $base $environment
    } else {
        & $base -m venv --clear $environment
    }
    if ($LASTEXITCODE -ne 0) {
        Stop-Install "could not make a Python environment in $environment" `
            'close the programs that use it, then run this again'
    }
}

# It runs in the checkout because uv cuts the path of a constraints file at a space.
function Install-Packages {
    $package = if ($env:FORECALL_EXTRAS) { ".[$env:FORECALL_EXTRAS]" } else { '.' }
    Push-Location -LiteralPath $root
    if ($hasUv) {
        uv pip install --quiet --python $python --compile-bytecode `
            --reinstall-package forecall --constraint requirements.lock $package
    } else {
        & $python -m pip install --quiet --disable-pip-version-check `
            --constraint requirements.lock $package
    }
    Pop-Location
    if ($LASTEXITCODE -ne 0) {
        Stop-Install "could not install Forecall's packages" `
            'check the network, close your AI clients, then run this again'
    }
}

# The commands get a folder of their own, so that PATH does not gain another python.exe.
function Copy-Commands {
    try {
        $null = [IO.Directory]::CreateDirectory($bin)
        foreach ($name in 'forecall.exe', 'forecalld.exe') {
            [IO.File]::Copy((Join-Path $scripts $name), (Join-Path $bin $name), $true)
        }
    } catch {
        Stop-Install "could not write the commands in $bin" `
            'end any `forecall` command that is running, then run this again'
    }
}

[Console]::Error.WriteLine("Installing Forecall in $environment ...")
# Windows lets nobody replace the libraries that a running daemon has loaded.
if (Test-Path -LiteralPath $forecall) { & $forecall daemon stop *>$null }
New-Environment
Install-Packages
Copy-Commands

& $forecall setup @args
$status = $LASTEXITCODE

if (($env:PATH -split ';').TrimEnd('\') -notcontains $bin) {
    [Console]::Error.WriteLine("`n$bin is not on your PATH.")
    [Console]::Error.WriteLine('Add it under "Edit environment variables for your account" in Settings.')
}
exit $status
