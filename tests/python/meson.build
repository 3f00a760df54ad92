# These need nothing but Python. The others are run by tools/check-packages and .ci/run.
foreach name : ['package', 'capture']
  test(
    'python-' + name,
    find_program('python3'),
    args: ['-B', '-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: {'PYTHONPATH': meson.project_build_root() / 'tools/python'},
    depends: python_package,
    timeout: 300,
  )
endforeach
