<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-dagstudio">
    <comment>DAG Studio document</comment>
    <sub-class-of type="application/json"/>
    <icon name="dagstudio"/>
    <glob pattern="*.dagstudio"/>
  </mime-type>
</mime-info>
