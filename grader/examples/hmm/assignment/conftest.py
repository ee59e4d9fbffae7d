pytest_plugins = ["grader.build.plugin"]
