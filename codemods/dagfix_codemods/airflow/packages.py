"""Which imports are slow, and which are made for what they do and not for a name."""

from __future__ import annotations

from collections.abc import Iterator

from dagfix_codemods.settings import Settings


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: About 50 ms or more on top of Airflow, most of them because they load numpy, pandas, grpc or aiohttp.
_DATA = _names("""
    anndata awkward awswrangler cudf cupy dask datacompy deltalake distributed duckdb fastparquet
    frictionless great_expectations h5py ibis icechunk modin narwhals netCDF4 numba numexpr numpy
    pandas pandas_datareader pandas_gbq pandasql pandera patsy polars pyarrow pyiceberg pyreadstat
    pyspark ray scanpy scipy soda statsmodels sympy tables vaex xarray ydata_profiling yfinance zarr
    apache_beam dbt delta dlt networkx igraph pyflink sqlglot astropy Bio rdkit rdflib pyimzml
""")
_MACHINE_LEARNING = _names("""
    accelerate artm catboost category_encoders datasets diffusers evidently faiss fastai feast flax
    gensim h2o hdbscan hyperopt imblearn jax joblib keras lifelines lifetimes lightgbm lightning
    mlflow nltk onnx onnxruntime optuna ortools pmdarima prophet pycaret pymc pytorch_lightning
    sagemaker scorecardpy sentence_transformers shap sklearn sktime spacy stanza surprise tensorboard
    tensorboard_plugin_profile tensorflow tensorflow_hub textblob tflite_runtime timm torch torchaudio
    torchvision transformers ultralytics umap wandb xgboost cvxpy fbprophet lemminflect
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
    altair bokeh cv2 dash easyocr folium gradio holoviews imageio librosa matplotlib moviepy
    mpl_toolkits plotly plotnine pyannote pylab pytesseract seaborn silero_vad skimage soundfile
    streamlit tifffile whisper wordcloud faster_whisper pylibczi
""")
_CLOUD = _names("""
    adlfs aioboto3 aiobotocore apiclient azure boto boto3 botocore databricks firebase_admin gcsfs
    globus_sdk google.ads google.analytics google.api_core google.cloud google.genai
    google.generativeai google.longrunning google.oauth2 google.auth google_auth_oauthlib googleapiclient
    gspread gspread_dataframe kubernetes kubernetes_asyncio minio msgraph oauth2client oci office365
    pydrive pydrive2 pygsheets s3fs smart_open
""")
_GEO = _names("""
    cartopy contextily fiona geoalchemy2 geopandas geoparquet_io geopy osgeo osmnx pyogrio pyproj
    rasterio rioxarray shapely
""")
_WEB = _names("""
    aiohttp bs4 facebook_business github jira atlassian newspaper playwright praw proxybroker
    pyairtable pytubefix scrapy selenium seleniumwire simple_salesforce slack slack_bolt slack_sdk
    stripe telegram telethon discord trafilatura tweepy undetected_chromedriver web3 wikipedia
    youtube_dl yt_dlp zeep ethereumetl eth_utils apprise emails
""")
_DOCUMENTS = _names("""
    camelot cwltool dateparser docx fitz fpdf inflect IPython nbconvert nbformat openpyxl papermill
    pdfminer pdfplumber pptx py7zr pymupdf pypdf PyPDF2 reportlab tabula weasyprint faker
""")
_DATABASES_AND_SHELLS = _names("""
    asyncssh cassandra clickhouse_connect clickhouse_driver cx_Oracle elasticsearch elasticsearch_dsl fabric
    influxdb influxdb_client motor mysql.connector neo4j netmiko opensearchpy oracledb paramiko psycopg py2neo
    pymongo pysftp redshift_connector snowflake sshtunnel trino
""")
_HEAVY = frozenset.union(
    _DATA, _MACHINE_LEARNING, _LANGUAGE_MODELS, _PLOTS_AND_MEDIA, _CLOUD, _GEO, _WEB, _DOCUMENTS,
    _DATABASES_AND_SHELLS,
)  # fmt: skip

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


def heavy_package(module: str, settings: Settings) -> str | None:
    """The heavy package that importing this dotted module loads, if any."""
    for package in _enclosing(module):
        if package in _HEAVY or package in settings.heavy_packages:
            return package
    return None


def imported_for_effect(module: str) -> bool:
    """Whether code that never names this module may still depend on its having been imported."""
    return not _FOR_EFFECT.isdisjoint(_enclosing(module))


def _enclosing(module: str) -> Iterator[str]:
    """`a`, `a.b` and `a.b.c` for `a.b.c`: what Python imports, in that order."""
    parts = module.split(".")
    return (".".join(parts[:end]) for end in range(1, len(parts) + 1))
