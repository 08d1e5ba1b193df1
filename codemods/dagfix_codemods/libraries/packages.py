"""Which imports are slow, and which are made for what they do and not for a name."""

from __future__ import annotations

import sys
from functools import lru_cache

from dagfix_codemods.libraries.import_costs import (
    UNMEASURED,
    Parts,
    enclosing,
    held_by_airflow,
    is_measured,
    measured_parts,
    milliseconds,
)
from dagfix_codemods.settings import Settings, Version

#: The milliseconds of CPU, on top of Airflow, from which an import is heavy.
HEAVY_MS = 20


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Well-known packages that are slow. Those that the table of costs has not measured get a nominal cost.
_DATA = _names("""
    anndata apache_beam astropy awkward awswrangler Bio cudf cupy dask datacompy dbt delta deltalake
    distributed dlt duckdb fastparquet frictionless great_expectations h5py ibis icechunk igraph modin
    netCDF4 networkx numba numexpr numpy pandas pandas_datareader pandas_gbq pandasql pandera patsy
    polars pyarrow pyflink pyiceberg pyimzml pyreadstat pyspark ray rdflib rdkit scanpy scipy soda
    sqlglot statsmodels sympy tables vaex xarray ydata_profiling yfinance zarr
""")
_MACHINE_LEARNING = _names("""
    accelerate artm bert_serving catboost category_encoders cvxpy datasets diffusers evidently faiss
    fastai fbprophet feast flax gensim h2o hdbscan hyperopt imblearn jax joblib keras lemminflect
    lifelines lifetimes lightgbm lightning ml_goodput_measurement mlflow nltk onnx onnxruntime optuna
    ortools pmdarima prophet pycaret pymc pytorch_lightning sagemaker scorecardpy sentence_transformers
    shap sklearn sktime spacy stanza surprise tensorboard tensorboard_plugin_profile tensorflow
    tensorflow_hub textblob tflite_runtime timm torch torchaudio torchvision transformers ultralytics
    umap wandb xgboost
""")
_LANGUAGE_MODELS = _names("""
    anthropic chonkie chromadb cohere crewai dspy groq haystack instructor lancedb langchain
    langchain_anthropic langchain_aws langchain_chroma langchain_community langchain_core
    langchain_experimental langchain_google_genai langchain_google_vertexai langchain_huggingface
    langchain_ollama langchain_openai langchain_text_splitters langfuse langgraph langsmith litellm
    llama_index mistralai ollama openai pinecone pydantic_ai pymilvus qdrant_client traceloop
    unstructured vertexai weaviate
""")
_PLOTS_AND_MEDIA = _names("""
    altair bokeh cv2 dash easyocr faster_whisper folium gradio holoviews imageio librosa matplotlib
    moviepy mpl_toolkits plotly plotnine pyannote pylab pylibczi pytesseract seaborn silero_vad skimage
    soundfile streamlit tifffile whisper wordcloud
""")
_CLOUD = _names("""
    adlfs aioboto3 aiobotocore airflow_client apiclient azure boto boto3 botocore.client botocore.config
    botocore.session databricks docker firebase_admin gcsfs globus_sdk google.ads google.analytics
    google.api_core google.auth.transport google.cloud google.genai google.generativeai
    google.longrunning google.oauth2 google_auth_oauthlib googleapiclient gspread gspread_dataframe
    kubernetes kubernetes_asyncio minio msgraph oauth2client oci office365 pydrive pydrive2 pygsheets
    s3fs smart_open
""")
_GEO = _names("""
    cartopy contextily fiona geoalchemy2 geopandas geoparquet_io geopy osgeo osmnx pyogrio pyproj
    rasterio rioxarray shapely
""")
_WEB = _names("""
    aiohttp apprise bs4 discord django eth_utils ethereumetl facebook_business git github newspaper
    playwright praw proxybroker pyairtable pytubefix sanic scrapy selenium seleniumwire
    simple_salesforce stripe telegram telethon trafilatura tweepy undetected_chromedriver
    validator_collection web3 wikipedia youtube_dl yt_dlp zeep
""")
_DOCUMENTS = _names("""
    camelot cwltool dateparser docx faker fitz fpdf inflect IPython nbconvert nbformat openpyxl
    papermill pdfminer pdfplumber pptx py7zr pymupdf pypdf PyPDF2 reportlab tabula weasyprint
""")
_DATABASES_AND_SHELLS = _names("""
    asyncssh cassandra clickhouse_connect clickhouse_driver cx_Oracle elasticsearch elasticsearch_dsl
    fabric influxdb influxdb_client kafka motor mysql.connector neo4j netmiko opensearchpy oracledb
    paramiko psycopg py2neo pymongo pysftp redis redshift_connector snowflake sshtunnel
""")
_HEAVY = frozenset.union(
    _DATA, _MACHINE_LEARNING, _LANGUAGE_MODELS, _PLOTS_AND_MEDIA, _CLOUD, _GEO, _WEB, _DOCUMENTS,
    _DATABASES_AND_SHELLS,
)  # fmt: skip

#: What some packages that the table lacks import at once, so that moving that alone would save nothing.
_BUILT_ON = {
    **dict.fromkeys(_names("awswrangler gspread_dataframe pandas_gbq pandasql yfinance"), "pandas"),
    **dict.fromkeys(_names("rioxarray xstac"), "xarray"),
}

_FOR_EFFECT = _names(
    # Accessors, dtypes and array types of pandas, xarray and Arrow.
    """
    cf_xarray db_dtypes dask_geopandas geoarrow hvplot janitor pandas_bokeh pandas_flavor pandas_profiling
    pandas_ta pint_pandas pint_xarray rioxarray swifter ydata_profiling cufflinks cudf.pandas metpy
    """
    # SQLAlchemy's dialects, and the column types that reflection knows.
    """
    clickhouse_sqlalchemy duckdb_engine geoalchemy2 pgvector.sqlalchemy pybigquery snowflake.sqlalchemy
    sqlalchemy_bigquery sqlalchemy_redshift trino.sqlalchemy
    """
    # Matplotlib's projections, styles and colour maps.
    """
    cmcrameri cmocean colorcet japanize_matplotlib koreanize_matplotlib mpl_toolkits.mplot3d mplcyberpunk
    scienceplots
    """
    # Estimators, ops, pipeline components and environments that register themselves.
    """
    ale_py intel_extension_for_pytorch sklearn.experimental spacy_transformers spacytextblob scispacy
    tensorflow_addons tensorflow_decision_forests tensorflow_io tensorflow_text torch_npu torch_xla
    """
    # Codecs and file formats.
    """
    hdf5plugin pillow_avif pillow_heif pillow_jxl
    """
    # Patches to other modules.
    """
    chromedriver_binary ddtrace eventlet gevent pip_system_certs pysqlite3 sklearnex
    """
)
#: The colour maps that a package, which is imported for its own sake, adds to Matplotlib's.
_REGISTERED = {"seaborn": _names("rocket mako flare crest vlag icefire")}
_COME_WITH_AIRFLOW = _names("airflow requests urllib3 httpx")
_OPTIONS = {
    "pandas": _names("pandas.set_option pandas.options"),
    "numpy": _names("numpy.set_printoptions numpy.seterr"),
    "matplotlib": _names("""
        matplotlib.use matplotlib.rc matplotlib.rcParams matplotlib.style.use matplotlib.pyplot.rc
        matplotlib.pyplot.rcParams matplotlib.pyplot.style.use matplotlib.pyplot.switch_backend seaborn.set
        seaborn.set_theme seaborn.set_style seaborn.set_context seaborn.set_palette
    """),
}


def heavy_package(module: str, settings: Settings) -> str | None:
    """The heavy package that importing this dotted module loads, if any."""
    if named := _named_as_heavy(module, settings.heavy_packages):
        return named
    is_third_party = not is_standard(module) and not f"{module}.".startswith("airflow.")
    return module.partition(".")[0] if is_third_party and is_heavy(parts_imported(module, settings)) else None


def is_well_known(module: str, settings: Settings) -> bool:
    """Whether a name surely means an installed package, whatever the project's folders are called."""
    return _named_as_heavy(module, settings.heavy_packages) is not None


def is_known_package(module: str, settings: Settings) -> bool:
    """Whether a name is in the standard library, in the table of costs, or well known."""
    return is_standard(module) or is_measured(module) or is_well_known(module, settings)


def is_heavy(parts: Parts) -> bool:
    return milliseconds(parts) >= HEAVY_MS


def parts_imported(module: str, settings: Settings) -> Parts:
    """What importing a dotted name loads beyond Airflow itself."""
    return _parts_imported(module, settings.airflow, settings.heavy_packages)


def imported_for_effect(module: str) -> bool:
    """Whether code that never names this module may still depend on its having been imported."""
    return not _FOR_EFFECT.isdisjoint(enclosing(module))


def names_registered_by(module: str) -> list[str]:
    """The names by which other packages find what importing this one has added to them."""
    return sorted(_REGISTERED.get(module.partition(".")[0], ()))


def registers_nothing(module: str) -> bool:
    """Whether an import of this dotted name that nothing reads is known to be of no use."""
    is_known = _named_as_heavy(module, frozenset()) or module.partition(".")[0] in _COME_WITH_AIRFLOW
    return bool(is_known) and not imported_for_effect(module)


def package_configured_by(name: str) -> str | None:
    """The package of which calling or assigning this dotted name sets an option, and does no more."""
    return next(
        (package for package, names in _OPTIONS.items() if not names.isdisjoint(enclosing(name))), None
    )


@lru_cache(4096)
def _parts_imported(module: str, versions: tuple[Version, ...], configured: frozenset[str]) -> Parts:
    if is_standard(module):
        return Parts()
    if base := _BUILT_ON.get(package := module.partition(".")[0]):
        return _parts_imported(base, versions, configured) | {f"{package}{UNMEASURED}"}
    parts = measured_parts(module) - held_by_airflow(frozenset(version.major for version in versions))
    named = _named_as_heavy(module, configured)
    if module.startswith("airflow.providers.") and not is_measured(module):
        named = next((name for name in enclosing(module) if name.count(".") == 4), None)
    # Of a package that is cheap by itself, the table may lack the slow modules.
    is_settled = is_measured(module) and (module == named or bool(measured_parts(module)))
    if named is None or is_heavy(parts) or (is_settled and named not in configured):
        return parts
    # Each module on the way counts as a part. A name in capitals is a class or a constant.
    inner = (
        name for name in enclosing(module) if name.startswith(named) and name.rpartition(".")[2].islower()
    )
    return parts | {f"{name}{UNMEASURED}" for name in (named, *inner)}


def _named_as_heavy(module: str, configured: frozenset[str]) -> str | None:
    return next((name for name in enclosing(module) if name in _HEAVY or name in configured), None)


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in sys.stdlib_module_names
