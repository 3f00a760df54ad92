subdir('cli')

fusescope = executable('fusescope', cli_sources, dependencies: core, install: true)
