import generate_import_environment


def test_a_package_reads_what_its_modules_and_their_imports_read():
    modules = {"tables": ["arrays", "airflow.settings"], "tables.io": [], "arrays": [], "vcs": ["platform"]}
    modules |= {"airflow.settings": [], "platform": [], "shell": []}
    report = {
        "packages": ["tables", "arrays", "vcs", "shell"],
        "modules": {name: [1, imports] for name, imports in modules.items()},
        "variables": {
            "arrays": ["_omp_threads"],
            "tables.io": ["CSV_DIALECT"],
            "airflow.settings": ["AIRFLOW_HOME"],
            "platform": ["*platform"],
            "shell": ["*shell"],
        },
    }
    assert generate_import_environment.build([report]) == {
        "tables": "ARRAYS CSV OMP TABLES",
        "arrays": "ARRAYS OMP",
        "vcs": "VCS",
        "shell": "*",
    }
