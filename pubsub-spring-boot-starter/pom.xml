<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.pubsub</groupId>
    <artifactId>pubsub-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>pubsub-spring-boot-starter</artifactId>
  <description>Spring Boot auto-configuration, listener methods, health and metrics</description>

  <properties>
    <spring-boot.version>4.2.0</spring-boot.version>
    <!-- The parent's pins outrank an imported BOM, so Boot's choices are repeated here. BootVersionsTest compares. -->
    <lettuce.version>7.8.0.RELEASE</lettuce.version>
    <mongodb.version>5.13.0</mongodb.version>
    <jackson.version>3.1.8</jackson.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>${spring-boot.version}</version>
        <scope>import</scope>
        <type>pom</type>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-json</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-micrometer</artifactId>
      <exclusions>
        <!-- Metrics are bound only where the application has Micrometer. -->
        <exclusion>
          <groupId>io.micrometer</groupId>
          <artifactId>micrometer-core</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-jackson</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-health</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-local</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-redis</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-mongo-tailable</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.pubsub</groupId>
      <artifactId>pubsub-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <parameters>true</parameters>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.springframework.boot</groupId>
              <artifactId>spring-boot-configuration-processor</artifactId>
              <version>${spring-boot.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Boot logs through Logback. -->
          <classpathDependencyExcludes>org.slf4j:slf4j-simple</classpathDependencyExcludes>
          <systemPropertyVariables>
            <boot.bom>${settings.localRepository}/org/springframework/boot/spring-boot-dependencies/${spring-boot.version}/spring-boot-dependencies-${spring-boot.version}.pom</boot.bom>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>dev.pubsub.spring</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
